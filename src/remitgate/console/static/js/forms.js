// A form's repeated rows grow by a button. Without this file, each refusal or save offers a spare row.
for (const rows of document.querySelectorAll("[data-grows]")) {
  const last = () => [...rows.querySelectorAll(".repeated")].at(-1);
  const [blank, name] = [last().cloneNode(true), rows.dataset.grows];
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Add a row" });
  const first = Number(blank.querySelector("[name]").name.split(".")[1]);
  let number = first;
  last().after(button);
  button.addEventListener("click", () => {
    const row = blank.cloneNode(true);
    number += 1;
    row.ariaLabel = `Row ${number + 1}`;
    for (const { attributes } of row.querySelectorAll("*")) {
      for (const each of attributes) each.value = each.value.replaceAll(`${name}.${first}.`, `${name}.${number}.`);
    }
    last().after(row);
    row.querySelector("input:not([type=hidden]), select, textarea").focus();
  });
}

// Of a list too long for the page, a field suggests what fits the text so far.
for (const input of document.querySelectorAll("[data-suggests]")) {
  let pause;
  async function suggest() {
    const typed = input.value;
    const answer = await fetch(`${input.dataset.suggests}?${new URLSearchParams({ q: typed })}`);
    const pairs = answer.ok && !answer.redirected && (await answer.json());
    if (pairs && typed === input.value) input.list.replaceChildren(...pairs.map(([value, words]) => new Option(words, value)));
  }
  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(suggest, 150);
  });
}

// A refused form may lie within other folded parts of its page.
for (const alert of document.querySelectorAll("form > [role=alert]")) {
  for (let part = alert; (part = part.parentElement.closest("details")); ) part.open = true;
  alert.focus();
}
