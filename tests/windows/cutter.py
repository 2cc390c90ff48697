"""cutter.py ADDRESS PORT SERVER_PORT: a TCP relay that keeps breaking its connections.

Each is cut in the middle of what it carries, after a set number of bytes, and what was in flight is lost.
"""
import asyncio
import sys

BYTES_BEFORE_A_CUT = 2503
address, port, server_port = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])


async def relay(client_reader, client_writer):
    server_reader, server_writer = await asyncio.open_connection(address, server_port)
    left = BYTES_BEFORE_A_CUT

    async def carry(reader, writer):
        nonlocal left
        try:
            while left > 0 and (data := await reader.read(4096)):
                writer.write(data[: max(left, 0)])
                left -= len(data)
        except ConnectionError:
            pass
        client_writer.close()
        server_writer.close()

    await asyncio.gather(carry(client_reader, server_writer), carry(server_reader, client_writer))


async def main():
    server = await asyncio.start_server(relay, address, port)
    print("listening", flush=True)
    await server.serve_forever()


asyncio.run(main())
