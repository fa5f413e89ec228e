/** Children that are strings become text, so a name is never markup. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function shareCell(text, share) {
  const cell = element("td", "number share", text);
  cell.style.setProperty("--share", `${100 * (share || 0)}%`);
  return cell;
}

export function onButtons(root, actions) {
  for (const button of root.querySelectorAll("[data-do]")) button.onclick = actions[button.dataset.do];
}

/** Shows the rows that have a value, near a point of the window. */
export function showTip(rows, x, y) {
  const tip = document.querySelector(".tip");
  const line = ([name, value]) =>
    element("p", "", element("span", "", `${name} `), element("span", "", value.slice(0, 600)));
  tip.replaceChildren(...rows.filter(([, value]) => value).map(line));
  tip.hidden = false;
  tip.style.left = "0";
  const { width, height } = tip.getBoundingClientRect();
  tip.style.left = `${Math.max(4, Math.min(x + 14, document.documentElement.clientWidth - width - 4))}px`;
  tip.style.top = `${Math.max(4, y + 18 + height > innerHeight ? y - height - 12 : y + 18)}px`;
}

export function hideTip() {
  document.querySelector(".tip").hidden = true;
}
