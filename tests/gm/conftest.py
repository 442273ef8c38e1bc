from tests.support.mail_fixtures import loopback_only, open_table, start_servers, table, unattended  # noqa: F401
