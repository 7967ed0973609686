// Table search and sorting.
const ARROW = /<=>|<->|=>|-+>|[→⟶⇌⇒↔=]/;
const normalizeName = text => text.toLowerCase().replace(/[\s,_-]/g, "");
const splitWords = text => text.split(/\s+/).filter(Boolean);

// Returns the species of each side, with one entry for each molecule.
function parseEquation(equation) {
  const [reactants, products] = equation.replace(/\(\+\s?\w+\)/g, "").split(/ <?=>? /).map(side => side.split(" + ").flatMap(term => {
    const [, count, name] = term.trim().match(/^(?:(\d+) )?(.*)$/);
    return Array(+(count ?? 1)).fill(name);
  }));
  return {reactants, products: products ?? []};
}

// Returns a function from a name, synonym, formula or SMILES string to the set of species, if any.
function indexSpecies(names) {
  const exact = new Map(), normalized = new Map();
  const addEntry = (index, key, name) => index.set(key, (index.get(key) ?? new Set()).add(name));
  const aliases = [...document.querySelectorAll("[data-species]")].map(
    row => [row.dataset.species, row.dataset.aliases?.split(";") ?? [], row.dataset.smiles]);
  for (const [name, others, smiles] of [...aliases, ...names.map(name => [name, []])]) {
    for (const alias of [name, ...others]) addEntry(normalized, normalizeName(alias), name);
    if (smiles) addEntry(exact, smiles, name);
  }
  // A name comes before another species' SMILES string or formula: CO is not methanol.
  for (const name of [...aliases.map(([name]) => name), ...names]) {
    exact.set(name, new Set([name]));
    if (!exact.has(name.toLowerCase())) exact.set(name.toLowerCase(), new Set([name]));
  }
  return text => exact.get(text) ?? normalized.get(normalizeName(text));
}

// A term is a set of species with a count or, if it names none, a piece of text.
function parseTerms(text, findSpecies) {
  const parseTerm = term => {
    const [, count, name] = findSpecies(term) ? [, 1, term] : term.match(/^(?:(\d+)\s*(?=[A-Za-z]))?(.*)$/s);
    return findSpecies(name) && {species: findSpecies(name), count: +(count ?? 1)};
  };
  const terms = text.split(/\+(?![^[]*\])/).map(term => term.trim()).filter(Boolean).flatMap(
    term => parseTerm(term) ?? splitWords(term).map(word => parseTerm(word) ?? {text: word.toLowerCase()}));
  // H + H needs two molecules.
  return terms.map(term => ({...term, count: terms.reduce((sum, other) => sum + (other.species === term.species ? other.count : 0), 0)}));
}

function createRowFilter(query, role, findSpecies, hasEquations) {
  const matchesTerms = (terms, names, row) => terms.every(term => term.species
    ? names.filter(name => term.species.has(name)).length >= term.count : row.text.includes(term.text));
  const sides = hasEquations && !findSpecies(query) ? query.split(ARROW) : [query];
  const [left, right] = sides.map(side => parseTerms(side, findSpecies));
  if (right) return row => matchesTerms(left, row.reactants, row) && matchesTerms(right, row.products, row);
  if (role) return row => matchesTerms(left, row[role], row);
  if (hasEquations && query.includes("+")) return row => matchesTerms(left, row.reactants, row) || matchesTerms(left, row.products, row);
  // Several species select the reactions that have them all, or else the row of each.
  if (hasEquations) return row => matchesTerms(left, [...row.reactants, ...row.products], row);
  const named = left.filter(term => term.species), others = left.filter(term => term.text);
  return row => matchesTerms(others, [], row) && (!named.length || named.some(term => term.species.has(row.element.dataset.species)));
}

for (const searchBox of document.querySelectorAll("[data-searches]")) {
  const role = searchBox.parentElement.querySelector("select");
  const rows = [...document.getElementById(searchBox.dataset.searches).tBodies[0].rows].map(element => ({
    element,
    text: [...[...element.cells].map(cell => cell.textContent), element.dataset.aliases].join(" ").toLowerCase(),
    ...element.dataset.equation ? parseEquation(element.dataset.equation) : {reactants: [], products: []},
  }));
  const hasEquations = rows.some(row => row.reactants.length), hasSpecies = rows.some(row => row.element.dataset.species);
  const names = [...new Set(rows.flatMap(row => [...row.reactants, ...row.products]))];
  const findSpecies = hasEquations || hasSpecies ? indexSpecies(names) : () => undefined;
  const filterRows = () => {
    const isMatch = createRowFilter(searchBox.value.normalize("NFKC").trim(), role?.value, findSpecies, hasEquations);
    for (const row of rows) row.element.hidden = !isMatch(row);
    searchBox.parentElement.querySelector("output").value = rows.filter(row => !row.element.hidden).length;
  };
  for (const control of [searchBox, role]) control?.addEventListener("input", filterRows);
}

for (const header of document.querySelectorAll(".sortable thead th")) {
  if (!header.textContent.trim()) continue;
  const button = document.createElement("button");  // for the keyboard
  button.append(...header.childNodes);
  header.append(button);
  header.addEventListener("click", () => {
    const body = header.closest("table").tBodies[0], isText = header.classList.contains("text");
    const isAscending = header.ariaSort ? header.ariaSort === "descending" : isText;
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = isAscending ? "ascending" : "descending";
    const entries = [...body.rows].map(row => {
      const text = row.cells[header.cellIndex]?.textContent.trim() ?? "", number = parseFloat(text.replace(/[,<>]/g, ""));
      return {row, text, number, isBlank: isText ? !text : isNaN(number)};
    });
    const compareCells = (a, b) => isText ? a.text.localeCompare(b.text, "en", {numeric: true}) : a.number - b.number || 0;
    entries.sort((a, b) => a.isBlank - b.isBlank || (isAscending ? 1 : -1) * compareCells(a, b));
    body.append(...entries.map(entry => entry.row));
  });
}
