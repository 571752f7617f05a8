"""`intake demo`: the real pipeline, on a made-up university."""
