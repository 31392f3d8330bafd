# A command that makes the folder `fresh`, for a tool that makes and deletes many files.
{ pkgs }:
[ "${pkgs.compile "fresh-folder" { sources = [ ./fresh-folder.c ]; }}/bin/fresh-folder" "fresh" ]
