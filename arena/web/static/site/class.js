// Narrows the staff's table of students to the rows that have all the words typed.

const reveal = () => document.getElementById("find")?.removeAttribute("hidden");

document.addEventListener("input", ({ target }) => {
  if (target.id !== "find") return;
  const words = target.value.toLowerCase().split(/\s+/);
  for (const row of document.querySelectorAll("#class tbody tr")) {
    row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
  }
});
new MutationObserver(reveal).observe(document.querySelector("main"), { childList: true });
reveal();
