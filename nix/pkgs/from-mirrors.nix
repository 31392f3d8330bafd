# A pin that tries several addresses. Nix's own fetcher takes only one, which must be the slow snapshot archive.
{ system
, seed
, mirrors ? builtins.replaceStrings [ "\n" ] [ " " ] (builtins.readFile ./public-mirrors.txt)
,
}:
{ name, file, sha256, url }:
derivation {
  inherit name system mirrors url;
  file = builtins.replaceStrings [ "+" "~" ] [ "%2b" "%7e" ] file;
  builder = "${seed}/bin/busybox";
  args = [ "sh" ./from-mirrors.sh ];
  outputHashMode = "flat";
  outputHashAlgo = "sha256";
  outputHash = sha256;
  impureEnvVars = [ "http_proxy" ];
  preferLocalBuild = true;
}
