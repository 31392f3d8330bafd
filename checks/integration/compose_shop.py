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
# `one` and `two` rewrite the same file of their image, and listen on a port that the file does not declare.
HARDENED = """
services:
  web:
    image: shop/web:1
    user: "1000"
    read_only: true
    cap_drop: [ALL]
    tmpfs: ["/site:mode=1777,size=4m"]
    shm_size: 128mb
    ulimits: {nofile: {soft: 2000, hard: 3000}}
    security_opt: ["no-new-privileges:true"]
    logging: {driver: json-file, options: {max-size: 10m}}
    extra_hosts: ["far:10.1.2.3"]
    secrets: [word, motto]
    configs: [conf]
    networks: [front, back]
    ports: ["8080:8000", "53:5353/udp"]
    depends_on: {one: &healthy {condition: service_healthy}, two: *healthy, side: {condition: service_started}}
    command:
      - sh
      - -c
      - |
        (id -u; echo $(cat /run/secrets/word) $(cat /run/secrets/motto); cat /conf
        wget -qO- one:6379/state; wget -qO- two:6379/state; echo files $(ulimit -n); df /dev/shm /site | tr -s ' '
        cat /proc/self/status /etc/hosts; touch /etc/new
        ) >/site/index.html 2>&1
        exec httpd -f -p 8000 -h /site
  one: &store
    image: shop/cache
    networks: [back]
    environment: {NAME: one}
    command: sh -c 'echo $$NAME >/data/state; exec httpd -f -p 6379 -h /data'
    healthcheck: {test: "wget -qO- localhost:6379/state"}
  two: {<<: *store, environment: {NAME: two}}
  other: {image: "shop/web:1", command: "sleep 1000", ports: ["8081:8000"]}
  side:
    image: shop/web:1
    network_mode: service:other
    command: sh -c 'echo from the side >/tmp/index.html; exec httpd -f -p 8000 -h /tmp'
  job: {image: "shop/web:1", command: "echo done"}
networks: {front: , back: {internal: true}}
secrets: {motto: {file: ./motto}, word: {environment: WORD}}
configs: {conf: {content: "conf\\n"}}
"""
POD = """
kind: ConfigMap
metadata: {name: words}
data: {WORD: hello}
---
kind: ConfigMap
metadata: {name: tools}
data: {empty: "", greet: "#!/bin/sh\\necho $1 from init"}
binaryData: {bytes: /wAB}
---
kind: Deployment
spec:
  template:
    spec:
      volumes: [{name: site, emptyDir: {}}, {name: tools, configMap: {name: tools, defaultMode: 0755}}]
      initContainers:
        - name: init
          image: shop/web:1
          envFrom: [{configMapRef: {name: words}}]
          securityContext: {runAsUser: 1000}
          command:
            - sh
            - -ec
            - |
              cmp /tools/empty /dev/null
              printf '\\377\\0\\1' | cmp /tools/bytes
              /tools/greet $(WORD) >/site/index.html
          volumeMounts: [{name: site, mountPath: /site}, {name: tools, mountPath: /tools}]
      containers:
        - name: front
          image: shop/web:1
          command: [sh, -c, "until wget -qO /tmp/index.html 127.0.0.1:81; do sleep 0.1; done; exec httpd -f -h /tmp"]
          ports: [{containerPort: 80}]
        - name: back
          image: shop/web:1
          command: [httpd, -f, -p, "81", -h, /site]
          volumeMounts: [{name: site, mountPath: /site, readOnly: true}]
"""
# `slow` takes 3 s only under its own limit on open files.
LIMITED = """
services:
  slow: {image: "shop/web:1", ulimits: {nofile: 777}, command: "sh -c '[ $$(ulimit -n) != 777 ] || sleep 3'"}
  next: {image: "shop/web:1", command: "true", depends_on: {slow: {condition: service_completed_successfully}}}
"""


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
