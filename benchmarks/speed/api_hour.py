"""The table of `api` for an hour of audio. It takes a quarter of an hour, so it runs only on request."""

from benchmarks.speed import api


def main():
    api.main([3600])
