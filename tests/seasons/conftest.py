from tests.auto.conftest import loopback_only, ring, start_servers, unattended  # noqa: F401
