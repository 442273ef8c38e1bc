from tests.support.mail_fixtures import inviting, loopback_only, start_servers, table, unattended  # noqa: F401
