"""LTI 1.3: links from a course site, its roster, and the marks that go back to its gradebook."""
