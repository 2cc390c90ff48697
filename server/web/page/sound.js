/** The sounds, which are all made here from tones and noise, and the buttons that mute them. */
import { Stored } from "./storage.js";

/**
 * @typedef {[OscillatorType | "noise", number, number, number, number, number]} Stroke
 *     A wave; its pitch at the start and at the end, in Hz; when it starts and how long it lasts, in seconds; and
 *     how loud it is. Noise is filtered round the pitch.
 */

/** One after another. @param {OscillatorType} wave @param {number[]} pitches @param {number} beat @returns {Stroke[]} */
const tune = (wave, pitches, beat) =>
    pitches.map((pitch, index) => [
        wave,
        pitch,
        pitch,
        index * beat,
        beat * (index + 1 < pitches.length ? 1.5 : 4),
        0.5,
    ]);

/** `gap` is the least time between two, in seconds. `spread` varies the pitch, so that a din is no drone. */
const SOUNDS = /** @satisfies {Record<string, {gap: number, spread?: number, strokes: Stroke[]}>} */ ({
    march: {
        gap: 0.08,
        strokes: [
            ["triangle", 190, 110, 0, 0.09, 0.6],
            ["triangle", 190, 110, 0.09, 0.09, 0.45],
        ],
    },
    attack: {
        gap: 0.08,
        strokes: [
            ["sawtooth", 220, 220, 0, 0.1, 0.2],
            ["sawtooth", 330, 330, 0.09, 0.25, 0.2],
        ],
    },
    melee: {
        gap: 0.17,
        spread: 0.3,
        strokes: [
            ["square", 1900, 1700, 0, 0.09, 0.05],
            ["noise", 4200, 2600, 0, 0.12, 0.5],
        ],
    },
    arrows: { gap: 0.22, spread: 0.2, strokes: [["noise", 2600, 900, 0, 0.2, 0.4]] },
    thud: {
        gap: 0.7,
        spread: 0.1,
        strokes: [
            ["sine", 110, 45, 0, 0.3, 0.9],
            ["noise", 300, 120, 0, 0.2, 0.9],
        ],
    },
    gate: {
        gap: 1,
        strokes: [
            ["sawtooth", 70, 130, 0, 0.4, 0.25],
            ["noise", 900, 90, 0.25, 1.1, 1.6],
        ],
    },
    alarm: { gap: 8, strokes: tune("square", [660, 880, 660], 0.08) },
    arrival: { gap: 1, strokes: tune("triangle", [523, 784], 0.14) },
    victory: { gap: 1, strokes: tune("triangle", [392, 523, 659, 784], 0.16) },
    defeat: { gap: 1, strokes: tune("triangle", [330, 294, 262, 196], 0.24) },
    ending: { gap: 1, strokes: tune("triangle", [392, 330, 392], 0.2) },
});
const VOLUME = 0.35;

/** @typedef {keyof typeof SOUNDS} Sound */

const muted = new Stored("localStorage", "muted", false);
/** When each was last played, by the audio's clock. @type {Map<Sound, number>} */
export const playedAt = new Map();
/** @type {{audio: AudioContext, noise: AudioBuffer} | null} */
let output = null;

/** A browser lets a page make sound only once it has been clicked or typed in. */
function openOutput() {
    if (output || muted.value || navigator.userActivation?.hasBeenActive === false) return;
    const audio = new AudioContext();
    const noise = audio.createBuffer(1, 2 * audio.sampleRate, audio.sampleRate);
    noise.copyToChannel(
        Float32Array.from({ length: noise.length }, () => 2 * Math.random() - 1),
        0,
    );
    output = { audio, noise };
}

export function wireSound() {
    const buttons = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".sound"));
    const show = () => buttons.forEach((button) => (button.ariaPressed = String(!muted.value)));
    for (const button of buttons) {
        button.onclick = () => {
            muted.set(!muted.value);
            show();
        };
    }
    show();
    for (const gesture of ["click", "keydown"]) {
        addEventListener(gesture, () => {
            openOutput();
            // A phone stops it while the page is out of sight.
            if (output?.audio.state === "suspended") void output.audio.resume();
        });
    }
}

/** @param {Sound} name */
export function play(name) {
    if (muted.value || output?.audio.state !== "running") return;
    const { audio, noise } = output;
    const sound = SOUNDS[name];
    const now = audio.currentTime;
    if (now - (playedAt.get(name) ?? -Infinity) < sound.gap) return;
    playedAt.set(name, now);
    const shift = 1 + ("spread" in sound ? sound.spread * (2 * Math.random() - 1) : 0);
    for (const [wave, from, to, delay, length, loudness] of sound.strokes) {
        const [start, end] = [now + delay, now + delay + length];
        const tone = wave === "noise" ? null : new OscillatorNode(audio, { type: wave });
        const source = tone ?? new AudioBufferSourceNode(audio, { buffer: noise });
        const pitched = tone ?? new BiquadFilterNode(audio, { type: "bandpass" });
        if (!tone) source.connect(pitched);
        const envelope = new GainNode(audio);
        pitched.frequency.setValueAtTime(from * shift, start).exponentialRampToValueAtTime(to * shift, end);
        envelope.gain.setValueAtTime(loudness * VOLUME, start).exponentialRampToValueAtTime(0.001, end);
        pitched.connect(envelope).connect(audio.destination);
        source.start(start);
        source.stop(end);
    }
}
