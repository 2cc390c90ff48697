/** The dialog in which a player buys an army. The server hears only of a draft that it will accept. */
import { byId, clamp, make, setText } from "./dom.js";
import { TROOPS, isSoldier, menIn, strengthsOf } from "./tables.js";
import { troopIcon } from "./troop-art.js";

/**
 * @import { OwnArmy } from "./own-army.js"
 * @import { Session } from "./session.js"
 */

const MEN_PER_CLICK = 8;

export class ArmyEditor {
    #dialog = byId("editor", HTMLDialogElement);
    /** @type {number[]} */
    #draft = [];
    #shownFor = "";
    #session;
    #army;

    /** @param {Session} session @param {OwnArmy} army */
    constructor(session, army) {
        this.#session = session;
        this.#army = army;
        byId("editor-apply").onclick = () => army.choose(this.#draft);
    }

    open() {
        this.#draft = [...this.#army.counts];
        this.#shownFor = "";
        this.#dialog.showModal();
        this.update();
    }

    /** The draft outlasts what the other player changes meanwhile, and is priced anew. */
    update() {
        const { setup, side, setupLiveries } = this.#session;
        if (!this.#dialog.open || !setup || !side) return;
        const terms = JSON.stringify([side, setup.map, setup.prices]);
        if (terms !== this.#shownFor) {
            const rows = TROOPS.flatMap(({ name }, type) => {
                const most = Math.max(this.#army.mostOf(type), this.#draft[type]);
                if (!most) return [];
                return make(
                    "li",
                    {},
                    troopIcon(type, setupLiveries[side]),
                    make("div", {}, make("b", {}, name), ` · ${setup.prices[type]}\u00a0each`),
                    ...this.#counter(type, most),
                    make("small", {}, strengthsOf(type)),
                );
            });
            byId("editor-rows").replaceChildren(...rows);
        }
        this.#shownFor = terms;
        this.#showBudget();
    }

    /** @param {number} type @param {number} most */
    #counter(type, most) {
        const { name } = TROOPS[type];
        const price = this.#session.setup?.prices[type] ?? 1;
        const step = isSoldier(type) ? MEN_PER_CLICK : 1;
        const input = make("input", {
            type: "number",
            min: "0",
            max: String(most),
            value: String(this.#draft[type]),
            ariaLabel: name,
        });
        /** @param {number} count */
        const set = (count) => {
            this.#draft[type] = clamp(Math.floor(count) || 0, 0, most);
            this.#showBudget();
        };
        /** @param {number} change */
        const nudge = (change) => {
            set(this.#draft[type] + change);
            input.value = String(this.#draft[type]);
        };
        input.oninput = () => set(input.valueAsNumber);
        input.onchange = () => nudge(0);
        const affordable = () =>
            clamp(Math.floor((this.#army.budget - this.#army.costOf(this.#draft)) / price), 0, step);
        const fewer = make("button", { ariaLabel: `Fewer ${name}`, onclick: () => nudge(-step) }, "−");
        const more = make("button", { ariaLabel: `More ${name}`, onclick: () => nudge(affordable()) }, "+");
        return [fewer, input, more];
    }

    #showBudget() {
        const [cost, budget] = [this.#army.costOf(this.#draft), this.#army.budget];
        const open = this.#session.setup?.custom_armies;
        const fault = open ? this.#army.faultOf(this.#draft) : "";
        Object.assign(byId("editor-meter", HTMLProgressElement), { max: budget, value: cost });
        setText(byId("editor-cost"), `${cost} of ${budget} spent on ${menIn(this.#draft)} men`);
        setText(byId("editor-fault"), open ? fault : "Custom armies are off now. This one can wait until they are on.");
        byId("editor-apply", HTMLButtonElement).disabled = Boolean(fault);
    }
}
