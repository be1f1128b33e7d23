"use strict";

const HISTORY = 2000; // sentences
const SILENT = 25000; // milliseconds; the server speaks every ten seconds

const $ = (selector) => document.querySelector(selector);
const main = $("main");
let languages = [];
let lastId = "";
let following = true;
let events, watchdog;

// All text goes through textContent, so none of it can become markup.
function line(text, language, kind) {
  const paragraph = Object.assign(document.createElement("p"), { lang: language, dir: "auto" });
  paragraph.className = kind;
  paragraph.textContent = text;
  return filtered(paragraph);
}

function filtered(paragraph) {
  paragraph.hidden = ![paragraph.lang, ""].includes($("#shown").value);
  return paragraph;
}

function follow() {
  requestAnimationFrame(() => following && main.scrollTo(0, main.scrollHeight));
}

function showPartial({ source = "", settled = "", language = "" }) {
  const partial = $("#partial");
  partial.lang = language;
  partial.children[0].textContent = settled;
  partial.children[1].textContent = source.slice(settled.length);
  filtered(partial);
  follow();
}

function showFinal({ source, text, language, warnings }) {
  const other = languages.find((code) => code !== language);
  const sentence = document.createElement("article");
  if (languages.includes(language) && source) {
    sentence.append(line(source, language, "heard"), line(text, other, "translation"));
  } else if (source) {
    sentence.append(line(source, "", "translation")); // untranslated, so every reader sees it
  }
  sentence.append(...warnings.map(({ message }) => line(`⚠ ${message}`, "", "warning")));
  $("#sentences").append(sentence);
  if ($("#sentences").childElementCount > HISTORY) $("#sentences").firstChild.remove();
  showPartial({});
}

function showLanguages(codes) {
  if (String(codes) === String(languages)) return;
  languages = codes;
  $("#shown").length = 1;
  for (const code of codes) {
    $("#shown").add(new Option(new Intl.DisplayNames([code], { type: "language" }).of(code), code));
  }
}

function showState(isLive) {
  $("#state").textContent = isLive ? "● Live" : "Reconnecting…";
  $("#state").className = isLive ? "live" : "";
}

function reconnectIn(milliseconds) {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    showState(false);
    connect();
  }, milliseconds);
}

// A phone that slept may never be told that its connection is gone, so the page keeps watch.
function connect() {
  events?.close();
  events = new EventSource(`events?after=${lastId}`);
  reconnectIn(SILENT);
  const handlers = { hello: showLanguages, partial: showPartial, final: showFinal, alive() {} };
  for (const [name, handle] of Object.entries(handlers)) {
    events.addEventListener(name, (event) => {
      lastId = event.lastEventId || lastId;
      handle(JSON.parse(event.data));
      reconnectIn(SILENT);
    });
  }
  events.onopen = () => {
    showState(true);
    showPartial({});
  };
  events.onerror = () => {
    events.close();
    showState(false);
    reconnectIn(1000);
  };
}

function zoom(factor) {
  const style = document.documentElement.style;
  const current = Number(style.getPropertyValue("--zoom") || 1);
  style.setProperty("--zoom", Math.min(Math.max(current * factor, 0.4), 3));
  follow();
}

let lastTop = 0;
main.onscroll = () => {
  const atEnd = main.scrollHeight - main.scrollTop - main.clientHeight < 40;
  following = atEnd || (following && main.scrollTop >= lastTop);
  lastTop = main.scrollTop;
  $("#latest").hidden = following;
};
$("#latest").onclick = () => main.scrollTo(0, main.scrollHeight);
$("#smaller").onclick = () => zoom(1 / 1.2);
$("#larger").onclick = () => zoom(1.2);
$("#shown").onchange = () => {
  main.classList.toggle("one-language", Boolean($("#shown").value));
  main.querySelectorAll("p").forEach(filtered);
  follow();
};
window.onresize = follow;
connect();
