// Text enters the page only as text nodes and attribute values, never as HTML.

const getElement = (id) => document.getElementById(id);
const formatPercent = (fraction) => `${Math.round(fraction * 100)}%`;
const hues = new Map();
let controller = new AbortController();

function createElement(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function highlightSlots({ text, slots }) {
  const characters = Array.from(text); // Offsets count code points; a string's indices do not.
  const parts = [];
  let position = 0;
  for (const { name, start, end } of slots) {
    if (!hues.has(name)) hues.set(name, 210 + 137 * hues.size); // The golden angle keeps hues apart.
    const mark = createElement("mark", characters.slice(start, end).join(""));
    mark.dataset.slot = name;
    mark.style.setProperty("--hue", hues.get(name));
    parts.push(characters.slice(position, start).join(""), mark);
    position = end;
  }
  return [...parts, characters.slice(position).join("")];
}

function createSlotRow({ name, value, canonical = "", confidence }) {
  const resolved = typeof canonical === "string" ? canonical : JSON.stringify(canonical);
  const cells = [name, value, resolved, formatPercent(confidence)];
  return createElement("tr", ...cells.map((cell) => createElement("td", cell)));
}

function renderPrediction(prediction, errorMessage = "") {
  getElement("error").textContent = errorMessage;
  getElement("prediction").hidden = !prediction;
  if (!prediction) return;
  getElement("marked").replaceChildren(...highlightSlots(prediction));
  getElement("refused").hidden = !prediction.refused;
  getElement("domain").textContent = prediction.domain ?? "none";
  getElement("intent").textContent = prediction.intent ?? "none";
  getElement("confidence").textContent = formatPercent(prediction.confidence);
  getElement("slots").replaceChildren(...prediction.slots.map(createSlotRow));
  getElement("json").textContent = JSON.stringify(prediction, null, 2);
}

async function requestPrediction() {
  controller.abort(); // Otherwise a slow response could overwrite a newer one.
  const { signal } = (controller = new AbortController());
  const [text, now, token] = ["text", "now", "token"].map((id) => getElement(id).value);
  if (!text.trim()) return renderPrediction(null);
  try {
    const reply = await fetch("parse", {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ text, now: now || null }),
      signal,
    });
    if (reply.ok) return renderPrediction(await reply.json());
    if (reply.status === 401) {
      getElement("token-field").hidden = false;
      return renderPrediction(null, token ? "The token is wrong." : "This server needs a token.");
    }
    const isJson = reply.headers.get("Content-Type") === "application/json";
    renderPrediction(null, isJson ? (await reply.json()).detail : await reply.text());
  } catch (error) {
    if (!signal.aborted) renderPrediction(null, `The question could not be sent: ${error.message}`);
  }
}

const form = document.querySelector("form");
// Skip input events during IME composition.
form.addEventListener("input", (event) => event.isComposing || requestPrediction());
form.addEventListener("compositionend", requestPrediction);
form.addEventListener("submit", (event) => event.preventDefault());
requestPrediction();
