"""Reads what the table shows."""

from playwright.sync_api import expect


def at(page, leg, deal, step):
    """Wait until the viewer shows this place."""
    place = f"#leg={leg}&deal={deal}&step={step}"
    expect(page.locator(f'.viewer[data-place="{place}"], .viewer[data-place^="{place}&"]')).to_be_attached()


def resize(page, viewport):
    """The table is laid out again in the frame after the one that finds its new size."""
    page.set_viewport_size(viewport)
    page.evaluate("async () => { for (const frame of [1, 2, 3]) await new Promise(requestAnimationFrame); }")


def cards_in(locator):
    return " ".join(locator.locator(".playing-card").evaluate_all("cards => cards.map(card => card.dataset.card)"))


def hand_of(page, bot):
    return cards_in(page.locator(f'.seat[data-bot="{bot}"] .hand'))


def top_of_pile(page):
    return cards_in(page.locator('.play[data-depth="0"]'))


def collisions(page):
    """Seats that run into each other, the trick or the table's edge, and cards whose corner is covered."""
    return page.evaluate(
        """() => {
          const box = (element) => element.getBoundingClientRect();
          const felt = box(document.querySelector(".felt"));
          const groups = [...document.querySelectorAll(".seat, .pile")];
          const parts = groups.map((group) => [...group.querySelectorAll(".plate, .playing-card")].map(box));
          const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
          const outside = (a) => a.left < felt.left || a.right > felt.right
            || a.top < felt.top || a.bottom > felt.bottom;
          const covered = (card) => {
            const next = card.nextElementSibling;
            return next?.style.getPropertyValue("--row") === card.style.getPropertyValue("--row")
              && next.offsetLeft - card.offsetLeft < card.offsetWidth * 0.27;
          };
          return groups.flatMap((group, index) => [
            parts[index].some(outside) && `${group.ariaLabel} is off the table`,
            [...group.querySelectorAll(".hand [data-suit]")].some(covered) && `${group.ariaLabel} is unreadable`,
            ...groups.slice(0, index).map((other, at) =>
              parts[index].some((a) => parts[at].some((b) => meet(a, b)))
              && `${group.ariaLabel} hits ${other.ariaLabel}`),
          ]).filter(Boolean);
        }"""
    )
