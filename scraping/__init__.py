"""Turns pages, JSON, sheets and scraper jobs into listings, and judges a scrape's health."""
