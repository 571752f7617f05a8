"""What runs see besides the latest list: changes on the site, and the pages of deleted courses."""
