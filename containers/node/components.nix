# The node's processes and their settings. All paths are those of the room.
{ pkgs, isolation, json, programs }:
let
  name = "tare";
  # From the range that RFC 2544 sets aside for benchmarks. No route leads to the machine's own network.
  address = "198.19.0.1";
  port = 6443;
  bridge = "pods";
  socket = "/run/containerd/containerd.sock";
  key = file: "/state/node/keys/${file}";

  tag = "localhost/tare-pause:latest";
  pause = pkgs.oci "oci-pause" {
    inherit tag;
    layer = pkgs.rootfs "pause" isolation.lab.root pkgs.shell;
    config = {
      Env = [ "PATH=/bin" ];
      Cmd = [ "sleep" "infinity" ];
    };
  };

  # runc cannot do without cgroups of its own.
  runtime = pkgs.program "runtime" { } [ "/usr/bin/crun" "--cgroup-manager=disabled" ];

  network = json "network" {
    cniVersion = "1.0.0";
    inherit name;
    plugins = [{
      type = "bridge";
      inherit bridge;
      isDefaultGateway = true;
      ipam = { type = "host-local"; subnet = "198.19.0.0/24"; gateway = address; };
    }];
  };

  containerd = pkgs.file "containerd.toml" ''
    version = 2
    root = "/state/node/containerd"
    [plugins."io.containerd.grpc.v1.cri"]
    sandbox_image = "${tag}"
    disable_cgroup = true
    restrict_oom_score_adj = true
    # Its profile would stay in the machine's kernel.
    disable_apparmor = true
    # Each collection walks the files of every pod.
    stats_collect_period = 3600
    cni = { bin_dir = "/usr/lib/cni", conf_dir = "${pkgs.run "cni" { inherit network; } "mkdir $out; cp $network $out/tare.conflist"}" }
    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
    runtime_type = "io.containerd.runc.v2"
    options = { BinaryName = "${runtime}/bin/runtime" }
  '';

  kubeconfig = json "kubeconfig" {
    apiVersion = "v1";
    kind = "Config";
    clusters = [{ inherit name; cluster = { server = "https://127.0.0.1:${toString port}"; certificate-authority = key "ca.crt"; }; }];
    users = [{ inherit name; user = { client-certificate = key "client.crt"; client-key = key "client.key"; }; }];
    contexts = [{ inherit name; context = { cluster = name; user = name; }; }];
    current-context = name;
  };

  kubelet = json "kubelet" {
    apiVersion = "kubelet.config.k8s.io/v1beta1";
    kind = "KubeletConfiguration";
    containerRuntimeEndpoint = "unix://${socket}";
    podLogsDir = "/state/node/pod-logs";
    volumePluginDir = "/run/volume-plugins";
    resolvConf = "";
    tlsCertFile = key "server.crt";
    tlsPrivateKeyFile = key "server.key";
    authentication = { anonymous.enabled = false; x509.clientCAFile = key "ca.crt"; };
    healthzPort = 0;
    cgroupsPerQOS = false;
    enforceNodeAllocatable = [ ];
    failSwapOn = false;
    makeIPTablesUtilChains = false;
    oomScoreAdj = 0;
    # A nearly full disk must neither evict a benchmark nor cost the one image, which cannot be pulled again.
    evictionHard."memory.available" = "0%";
    imageGCHighThresholdPercent = 100;
  };

  # Those that pods and their owners need. The rest would poll beside the benchmarks.
  controllers = [
    "namespace"
    "serviceaccount"
    "root-ca-certificate-publisher"
    "node-lifecycle"
    "garbage-collector"
    "job"
    "deployment"
    "replicaset"
    "daemonset"
    "statefulset"
  ];

  controller = program: [ "${programs}/${program}" "--kubeconfig=${kubeconfig}" "--leader-elect=false" "--secure-port=0" ];
in
{
  inherit name port socket kubeconfig;
  image = tag;

  commands = {
    prepare = [ (isolation.script "prepare" ./prepare.sh) name bridge address ];
    openssl = [ "${pkgs.program "keys" { } ./keys.sh}/bin/keys" address ];
    containerd = [ "/usr/bin/containerd" "--config=${containerd}" ];
    ctr = [ "/usr/bin/ctr" "--namespace=k8s.io" "images" "import" pause ];

    etcd = [
      "${programs}/etcd"
      "--data-dir=/state/node/etcd"
      "--listen-client-urls=https://127.0.0.1:2379"
      "--advertise-client-urls=https://127.0.0.1:2379"
      "--listen-peer-urls=unix://etcd-peer:0"
      "--cert-file=${key "server.crt"}"
      "--key-file=${key "server.key"}"
      "--trusted-ca-file=${key "ca.crt"}"
      "--client-cert-auth"
      # The data dies with the node, and a sync would disturb a disk benchmark.
      "--unsafe-no-fsync"
      # It has no peer to wake up for.
      "--heartbeat-interval=500"
      "--election-timeout=2500"
    ];

    kube-apiserver = [
      "${programs}/kube-apiserver"
      "--advertise-address=${address}"
      "--secure-port=${toString port}"
      "--tls-cert-file=${key "server.crt"}"
      "--tls-private-key-file=${key "server.key"}"
      "--client-ca-file=${key "ca.crt"}"
      "--anonymous-auth=false"
      "--authorization-mode=RBAC"
      "--allow-privileged"
      "--etcd-servers=https://127.0.0.1:2379"
      "--etcd-cafile=${key "ca.crt"}"
      "--etcd-certfile=${key "client.crt"}"
      "--etcd-keyfile=${key "client.key"}"
      "--kubelet-certificate-authority=${key "ca.crt"}"
      "--kubelet-client-certificate=${key "client.crt"}"
      "--kubelet-client-key=${key "client.key"}"
      "--kubelet-preferred-address-types=InternalIP"
      "--service-account-issuer=${name}"
      "--service-account-key-file=${key "tokens.key"}"
      "--service-account-signing-key-file=${key "tokens.key"}"
      "--service-cluster-ip-range=198.19.1.0/24"
      # There is one server and no Service, so nothing needs renewing every ten seconds.
      "--endpoint-reconciler-type=none"
    ];

    kube-controller-manager = controller "kube-controller-manager" ++ [
      "--controllers=${builtins.concatStringsSep "," (map (one: "${one}-controller") controllers)}"
      "--root-ca-file=${key "ca.crt"}"
    ];
    kube-scheduler = controller "kube-scheduler";
    kubelet = [ "${programs}/kubelet" "--config=${kubelet}" "--kubeconfig=${kubeconfig}" "--root-dir=/state/node/kubelet" "--node-ip=${address}" ];
  };

  path = "/usr/sbin:/usr/bin:${pkgs.shell}/bin";
}
