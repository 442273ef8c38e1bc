from tests.support.mail_fixtures import loopback_only, open_table, ring, start_servers, table, unattended, wait  # noqa: F401
