declare const TelegramWebviewProxy: { postEvent(type: string, data: string): void } | undefined;

/** Telegram's own script is on an outside host, so its events are posted here: to the app, or to its web client's frame. */
function post(eventType: string, eventData = {}) {
  if (typeof TelegramWebviewProxy !== "undefined") TelegramWebviewProxy.postEvent(eventType, JSON.stringify(eventData));
  else if (parent !== window) parent.postMessage(JSON.stringify({ eventType, eventData }), "https://web.telegram.org");
}

/** Takes the full height, and keeps a swipe for scrolling and panning rather than for closing the Mini App. */
export function settleInTelegram() {
  post("web_app_ready");
  post("web_app_expand");
  post("web_app_setup_swipe_behavior", { allow_vertical_swipe: false });
}
