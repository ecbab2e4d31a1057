"""Bundled samples, installed as `whyso.data`. Each folder lists its own in `samples.toml`."""
