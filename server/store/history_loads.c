#include "server/store/history_loads.h"

#include <assert.h>

void store_loads_add(store_loads *loads, const store_load *load)
{
    assert(loads->count < STORE_LOADS_MAX);
    loads->all[loads->count++] = *load;
}

bool store_load_now(const store_load *load, const char *path)
{
    store_db db = {0};
    proto_buffer out = {0};
    if (store_db_open_reader(&db, path))
        load->run(&db, NULL, &out);
    bool whole = store_db_finish(&db) && !out.failed;
    store_db_close(&db, false);
    if (whole)
        load->finish(load->context, &out, NULL);
    proto_buffer_free(&out);
    return whole;
}

void store_loads_begin(store_loads *loads)
{
    loads->count_in_batch = loads->count;
    loads->due |= loads->wanted;
    loads->wanted = false;
}

void store_loads_run(store_loads *loads, store_db *db, bool reconnected)
{
    loads->due |= reconnected;
    loads->read = false;
    if (!loads->due || db->failure)
        return;
    bool whole = true;
    for (store_load *load = loads->all; load < loads->all + loads->count_in_batch; load++) {
        proto_buffer_free(&load->out);
        load->run(db, NULL, &load->out);
        whole &= !load->out.failed;
    }
    loads->read = store_db_finish(db) && whole;
}

void store_loads_end(store_loads *loads, bool closed)
{
    if (!loads->read)
        return;
    loads->due = false;
    for (store_load *load = loads->all; load < loads->all + loads->count_in_batch; load++) {
        if (!closed)
            load->finish(load->context, &load->out, NULL);
        proto_buffer_free(&load->out);
    }
}

void store_loads_free(store_loads *loads)
{
    for (size_t i = 0; i < loads->count; i++)
        proto_buffer_free(&loads->all[i].out);
}
