"""One file for each area. Every function marked `@race` in it is found and run."""
