// Links to cards, the copy buttons, printing, and the page's age.

function openLinkedCard() {
  const card = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!card?.matches("details")) return;
  for (let fold = card; fold; fold = fold.parentElement.closest("details")) fold.open = true;
  card.querySelector("summary").focus({ preventScroll: true });
  card.scrollIntoView();
}

// A card that is opened by hand goes into the address, so that it can be shared, and Back stays on the page.
function linkToCard(summary) {
  const card = summary.parentElement;
  if (!card.open && location.hash !== `#${card.id}`) history.pushState(null, "", `#${card.id}`);
}

// The clipboard's own interface is closed to pages that are served without TLS, as Airflow's often are.
function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  const words = button.textContent;
  button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  button.addEventListener("blur", () => (button.textContent = words), { once: true });
}

addEventListener("hashchange", openLinkedCard);
document.addEventListener("click", ({ target }) => {
  const [link, summary, button] = ["a", ".fold > summary", ".command button"].map((kind) => target.closest(kind));
  if (link?.hash === location.hash) openLinkedCard();
  if (summary) linkToCard(summary);
  if (button) copy(button);
});
openLinkedCard();

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const fold of closed) fold.open = true;
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
});

// A stored page can outlive its monitor. Once the next run is overdue, it stops saying that all is clear.
const outdated = document.getElementById("outdated");
if (outdated && Date.now() > Date.parse(outdated.dataset.after)) {
  outdated.hidden = false;
  const clear = document.querySelectorAll(".banner.clear, .tiles .clear");
  for (const part of clear) part.classList.replace("clear", "plain");
}
