"""The commands of scripts/compare, one to a module, in a folder for each part of Kaon."""
