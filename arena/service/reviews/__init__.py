"""Reviews that users ask for on the site. The workers make them when they have time to spare."""
