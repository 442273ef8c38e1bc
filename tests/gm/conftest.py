from tests.support.mail_fixtures import loopback_only, start_servers, table, unattended  # noqa: F401
