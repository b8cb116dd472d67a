// @ts-check
// Narration, in the browser's own voice.

/**
 * Resolves when the words have been said, or with no voice when they could have been read.
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function narrate(text, signal) {
  return new Promise((resolve) => {
    // A remote voice would send what the page said to its maker.
    const voices = globalThis.speechSynthesis?.getVoices().filter((each) => each.localService) ?? [];
    const voice = voices.find((each) => each.default) ?? voices.find((each) => each.lang.startsWith("en"));
    // Some browsers never say that a line has ended.
    const timer = setTimeout(resolve, voice ? 4000 + text.length * 150 : 700 + text.length * 25);
    signal.onabort = () => {
      clearTimeout(timer);
      globalThis.speechSynthesis?.cancel();
      resolve();
    };
    if (!voice) return;
    const line = Object.assign(new SpeechSynthesisUtterance(text), { voice, onend: () => resolve() });
    speechSynthesis.speak(line);
  });
}

// The list of voices is empty until it has been asked for once.
globalThis.speechSynthesis?.getVoices();
