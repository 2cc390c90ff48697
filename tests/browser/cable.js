// A way to the server that can be cut. While it is, new connections wait.
import { once } from "node:events";
import { connect, createServer } from "node:net";

export async function openCable(port) {
    const sockets = new Set();
    let mended = Promise.resolve();
    const track = (socket) => sockets.add(socket.on("error", () => socket.destroy())) && socket;
    const listener = createServer(async (near) => {
        track(near);
        await mended;
        near.pipe(track(connect(port, "127.0.0.1"))).pipe(near);
    });
    await once(listener.listen(0, "127.0.0.1").unref(), "listening");
    /** Gives the function that mends it. A `silent` cut tells neither end. */
    const cut = ({ silent = false } = {}) => {
        let mend;
        mended = new Promise((resolve) => (mend = resolve));
        for (const socket of sockets) {
            if (silent) socket.unpipe().unref();
            else socket.destroy();
        }
        return mend;
    };
    return { url: `http://127.0.0.1:${listener.address().port}/`, cut };
}
