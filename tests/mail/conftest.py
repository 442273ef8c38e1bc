from tests.support.mail_fixtures import connect, loopback_only, ring, servers, start_servers, wait  # noqa: F401
