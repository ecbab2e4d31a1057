"""Bundled samples, installed as `core.data`. Each folder lists its own in `samples.toml`."""
