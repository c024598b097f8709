"""A real nginx in front of servers that a test has started."""

from contextlib import contextmanager
from pathlib import Path

from frontdesk.cli.listening import accepts
from frontdesk.testing import programs
from frontdesk.testing.process import Child, free_port

# nginx's defaults, but for its paths.
_CONFIG = """
daemon off; pid nginx.pid; events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server {
    listen 127.0.0.1:%d;
    %s
  }
}
"""


@contextmanager
def nginx(locations, frontdesk_url, host_url=""):
    """`locations` is written with the ports of the docs: 8780, and 8000 for the host."""
    locations = locations.replace("http://127.0.0.1:8780", frontdesk_url)
    locations = locations.replace("http://127.0.0.1:8000", host_url)
    port = free_port()
    config = Path("nginx.conf").resolve()
    config.write_text(_CONFIG % (port, locations))
    command = [programs.nginx(), "-p", config.parent, "-e", "stderr", "-c", config]
    server = Child(command, Path("nginx.log"))
    try:
        server.wait_ready(lambda: accepts("127.0.0.1", port))
        yield f"http://127.0.0.1:{port}"
    finally:
        server.stop()
