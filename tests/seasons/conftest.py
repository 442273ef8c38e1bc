from tests.support.mail_fixtures import inviting, loopback_only, open_table, start_servers, table, unattended  # noqa: F401
