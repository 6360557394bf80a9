"""Routes for machines: workers, load balancers and Prometheus."""
