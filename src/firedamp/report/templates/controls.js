// Functions that the other scripts share.
const readData = element => JSON.parse(element.querySelector(":scope > script").textContent);

function bindToggleButtons(buttons, onSelect) {
  buttons.forEach((button, index) => button.addEventListener("click", () => {
    for (const other of buttons) other.ariaPressed = other === button;
    onSelect(index);
  }));
}

function downloadSvg(name, text) {
  const href = URL.createObjectURL(new Blob([text], {type: "image/svg+xml"}));
  Object.assign(document.createElement("a"), {href, download: `${name}.svg`}).click();
}
