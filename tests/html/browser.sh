# shellcheck shell=bash
# Drives a headless Chromium over its DevTools pipe, so that no port is opened. CHROMIUM names another binary.

# browser_call METHOD [PARAMETERS]: sets $answer to the result. It goes to the open page, if there is one.
browser_call() {
  local message
  printf '{"id":%d,"method":"%s","params":%s%s}\0' $((++call_id)) "$1" "${2:-"{}"}" \
    "${page_session:+,\"sessionId\":\"$page_session\"}" >&"$to_browser"
  while IFS= read -r -d '' -t 60 -u "$from_browser" message; do
    case $message in
      '{"method":"Runtime.exceptionThrown"'* | '{"method":"Log.entryAdded"'*) fail "the page complained: $message" ;;
      "{\"id\":$call_id,\"result\":"*) answer=$message && return ;;
      "{\"id\":$call_id,"*) fail "$1 failed: $message" ;;
    esac
  done
  fail "Chromium did not answer $1: $(tail -n 5 "$SCRATCH/chromium.log")"
}

# with_browser COMMAND...: gives the status of the command.
with_browser() {
  local browser_pid result
  local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --hide-scrollbars
    --remote-debugging-pipe --user-data-dir="$SCRATCH/profile")
  ((EUID != 0)) || flags+=(--no-sandbox)
  mkfifo "$SCRATCH/to" "$SCRATCH/from"
  "${CHROMIUM:-chromium}" "${flags[@]}" 3<"$SCRATCH/to" 4>"$SCRATCH/from" >"$SCRATCH/chromium.log" 2>&1 &
  browser_pid=$!
  exec {to_browser}>"$SCRATCH/to" {from_browser}<"$SCRATCH/from"
  "$@"
  result=$?
  # Chromium ends when its pipe closes.
  exec {to_browser}>&- {from_browser}<&-
  wait "$browser_pid"
  return "$result"
}

# open_page FILE [light|dark]: in a new tab of 1280 by 900 pixels. Call it once in a test.
open_page() {
  # Tests share the pipe, and one that failed may have left an answer in it.
  call_id=$((BASHPID % 100000 * 10000)) page_session=
  browser_call Target.createTarget '{"url":"about:blank"}'
  browser_call Target.attachToTarget "$(jq -c '{targetId: .result.targetId, flatten: true}' <<<"$answer")"
  page_session=$(jq -r .result.sessionId <<<"$answer")
  browser_call Emulation.setDeviceMetricsOverride '{"width":1280,"height":900,"deviceScaleFactor":1,"mobile":false}'
  browser_call Emulation.setEmulatedMedia '{"features":[{"name":"prefers-color-scheme","value":"'"${2:-light}"'"}]}'
  browser_call Runtime.enable
  browser_call Log.enable
  browser_call Page.navigate "$(jq -nc --arg path "$(realpath -- "$1")" '{url: "file://\($path | @uri | gsub("%2F"; "/"))"}')"
  evaluate 'new Promise(done => document.readyState === "complete" ? done() : addEventListener("load", done))'
}

# evaluate EXPRESSION: sets $value, once the page has been drawn.
evaluate() {
  local drawn='new Promise(done => requestAnimationFrame(() => setTimeout(done)))'
  browser_call Runtime.evaluate \
    "$(jq -nc --arg code "$drawn.then(() => $1)" '{expression: $code, returnByValue: true, awaitPromise: true}')"
  [[ $answer != *'"exceptionDetails"'* ]] || fail "$1 failed: $answer"
  value=$(jq -r .result.result.value <<<"$answer")
}

# An expression for the elements on show that match a selector.
shown() {
  echo "[...document.querySelectorAll($(jq -n --arg selector "$1" '$selector'))].filter(each => each.offsetWidth)"
}

# read_text SELECTOR: sets $value to the text of all that match.
read_text() {
  evaluate "$(shown "$1").map(each => each.innerText).join('\n')"
}

# assert_shows SELECTOR TEXT
assert_shows() {
  read_text "$1"
  assert_contains "$value" "$2"
}

# point_at SELECTOR [TEXT]: sets $point to the middle of the first match that holds the text.
point_at() {
  evaluate "{ const found = $(shown "$1").find(each => each.innerText.includes($(jq -n --arg text "${2:-}" '$text')));
    found.scrollIntoView({block: 'nearest'});
    const box = found.getBoundingClientRect();
    return JSON.stringify({x: box.x + box.width / 2, y: box.y + box.height / 2}) }"
  point=$value
}

# mouse TYPE [MEMBERS]: at $point.
mouse() {
  browser_call Input.dispatchMouseEvent "${point%\}},\"type\":\"$1\"${2:+,$2}}"
}

click_here() {
  mouse mousePressed '"button":"left","clickCount":1'
  mouse mouseReleased '"button":"left","clickCount":1'
}

# click SELECTOR [TEXT]
click() {
  point_at "$@"
  click_here
}

# search_for TEXT: replaces what is in the first search box on show.
search_for() {
  evaluate "{ const box = $(shown input)[0]; box.focus(); box.select() }"
  browser_call Input.insertText "$(jq -nc --arg text "$1" '{$text}')"
}

# screenshot FILE
screenshot() {
  evaluate null
  browser_call Page.captureScreenshot
  jq -r .result.data <<<"$answer" | base64 -d >"$1"
}
