"""A Compose file of three services with their images, and the page that shows that they worked together."""

from harness import journal
from image_builder import busybox_layer, docker_archive, folder, tar

# `web` fetches a page from `cache` by its name as it starts, and serves that.
FILE = """
name: shop
x-quiet: &quiet {restart: unless-stopped}
services:
  web:
    <<: *quiet
    image: shop/web:1
    entrypoint: [sh, -ec]
    command: ["wget -qO- http://store:7000/state | cat - /etc/motto >/site/index.html; exec httpd -f -h /site"]
    volumes: ["./site:/site", "./motto:/etc/motto:ro"]
    ports: ["8080:80"]
    depends_on:
      cache: {condition: service_healthy}
  cache:
    image: docker.io/shop/cache
    user: "1000"
    environment: {WORD: "${WORD}"}
    volumes: ["state:/data"]
    networks: {default: {aliases: [store]}}
    healthcheck: {test: [CMD, wget, -qO-, "http://localhost:7000/state"], interval: 30s}
    depends_on:
      migrate: {condition: service_completed_successfully}
  migrate:
    image: shop/cache:latest
    user: "1000"
    command: sh -c 'echo migrated >>/data/state'
    volumes: ["state:/data"]
volumes:
  state:
"""
CACHE = "sleep 0.3; echo $WORD $(id -u) >>/data/state; exec httpd -f -p 7000 -h /data"
PAGE = "seeded\nmigrated\ndotenv 1000\nthrift\n"
LOAD = "--load=exec 3<>/dev/tcp/$TARE_HOST/$TARE_PORT; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3"


def write_shop(tmp_path):
    """Write the file and its images, and return the flags that name them."""
    data = {"data": folder(uid=1000, mode=0o700), "data/state": {"data": b"seeded\n", "uid": 1000}}
    (tmp_path / "web.tar").write_bytes(docker_archive([busybox_layer()], {"Cmd": ["false"]}, "shop/web:1"))
    cache = docker_archive([busybox_layer(), tar(data)], {"Cmd": ["sh", "-ec", CACHE]}, "localhost/shop/cache:latest")
    (tmp_path / "cache.tar").write_bytes(cache)
    (tmp_path / "site").mkdir()
    for name, text in {"compose.yml": FILE, ".env": "WORD=dotenv\n", "motto": "thrift\n"}.items():
        (tmp_path / name).write_text(text)
    return ["--compose", tmp_path / "compose.yml", "--image", tmp_path / "web.tar", "--image", tmp_path / "cache.tar"]


def platforms_with_page(out):
    return sorted(each["case"] for each in journal(out, "sample") if PAGE in (out / each["raw"]).read_text())
