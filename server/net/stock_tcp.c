#include "server/net/stock_tcp.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uv_write_t request;
    size_t size;
    char bytes[];
} queued_write;

void stock_tcp_connected(stock_tcp *tcp)
{
    tcp->connected = uv_fileno((uv_handle_t *)&tcp->handle, &tcp->fd) == 0;
}

static void on_written(uv_write_t *request, int error)
{
    stock_tcp *tcp = (stock_tcp *)request->handle;
    tcp->queued -= ((queued_write *)request)->size;
    free(request);
    tcp->written(tcp, error);
}

static bool enqueue(stock_tcp *tcp, const uint8_t *bytes, size_t size)
{
    queued_write *write = malloc(sizeof *write + size);
    if (!write)
        return false;
    write->size = size;
    uv_buf_t buffer = uv_buf_init(memcpy(write->bytes, bytes, size), (unsigned)size);
    if (uv_write(&write->request, (uv_stream_t *)&tcp->handle, &buffer, 1, on_written) != 0) {
        free(write);
        return false;
    }
    tcp->queued += size;
    return true;
}

bool stock_tcp_write(stock_tcp *tcp, const uint8_t *bytes, size_t size)
{
    /* uv_try_write() would take the longer way of write(), through the file layer. */
    ssize_t sent = tcp->connected && !tcp->queued ? send(tcp->fd, bytes, size, MSG_NOSIGNAL) : 0;
    if (sent < 0 && errno != EAGAIN && errno != EINTR && errno != ENOBUFS)
        return false;
    size_t taken = sent > 0 ? (size_t)sent : 0;
    return taken == size || enqueue(tcp, bytes + taken, size - taken);
}

void stock_tcp_close(stock_tcp *tcp, uv_close_cb closed)
{
    if (!tcp->closing)
        uv_close((uv_handle_t *)&tcp->handle, closed);
    tcp->closing = true;
    tcp->connected = false;
}
