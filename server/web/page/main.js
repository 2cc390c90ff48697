/** Puts the page together, and shows the screen that fits the session. */
import { AccountPanel } from "./account.js";
import { callForAttention } from "./attention.js";
import { Banners } from "./banners.js";
import { playBattleSounds } from "./battle-sounds.js";
import { BattleScreen } from "./battle.js";
import { Chat } from "./chat.js";
import { byId } from "./dom.js";
import { ignoreStrayClicks } from "./double-clicks.js";
import { Ground } from "./ground.js";
import { Guide } from "./guide.js";
import { Lobby } from "./lobby.js";
import { Members } from "./members.js";
import { People } from "./people.js";
import { PersonDialog } from "./person.js";
import { ReplayLinks } from "./replay-link.js";
import { Reports } from "./reports.js";
import { ResultPanel } from "./result.js";
import { Session } from "./session.js";
import { SetupScreen } from "./setup.js";
import { wireSound } from "./sound.js";

const SCREENS = ["waiting", "lobby", "setup", "battle"];

const ground = new Ground();
export const session = new Session();
export const battle = new BattleScreen(session, ground);
const persons = new PersonDialog(session);
const parts = [
    new AccountPanel(session),
    new Lobby(session),
    new SetupScreen(session, ground),
    battle,
    new ResultPanel(session),
    persons,
    new Chat(session, persons),
    new People(session, persons),
    new Members(session, persons),
    new Reports(session, persons),
    new ReplayLinks(session),
    new Guide(session, battle.command),
    new Banners(session),
];
let shown = "";
wireSound();
playBattleSounds(session);
callForAttention(session);
ignoreStrayClicks();

function update() {
    const { screen, result } = session;
    const now = result ? "result" : screen;
    if (now !== shown && shown !== "") {
        // A question about the screen that has gone must not be answered on the next.
        for (const dialog of document.querySelectorAll("dialog")) dialog.close();
        scrollTo(0, 0);
    }
    shown = now;
    for (const id of SCREENS) Object.assign(byId(id), { hidden: id !== screen, inert: Boolean(result) });
    for (const part of parts) part.update();
}

for (const closer of document.querySelectorAll("dialog .close"))
    closer.addEventListener("click", () => closer.closest("dialog")?.close());
session.connection.onchange = update;
update();
