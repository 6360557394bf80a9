from tests.support.browser import browser, open_page
from tests.support.site import start_site

__all__ = ["browser", "open_page", "start_site"]
