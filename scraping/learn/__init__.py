"""Learns how to read a site from what is known of its courses: the catalogue, or the last good scrape."""
