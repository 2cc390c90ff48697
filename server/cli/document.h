/* Reading a JSON file that a person wrote. Keys and names match in any letter case, and every complaint names
 * the file and the place, such as `orders[2].to`. A function that returns false has complained. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A value and where it is. `json` is NULL for a member that is absent or null. */
typedef struct {
    json_t *json;
    const char *file;
    char place[96];
} cli_node;

/* The root of a file; json_decref() its `json`, which is NULL if it could not be read. */
cli_node cli_document_load(const char *path);

cli_node cli_member(const cli_node *object, const char *key);
cli_node cli_element(const cli_node *array, size_t index);

__attribute__((format(printf, 2, 3))) bool cli_node_fail(const cli_node *node, const char *format, ...);

/* An object with no key twice and none but `keys`, which ends with NULL. */
bool cli_node_object(const cli_node *node, const char *const *keys);
/* A list of at most `most` values. An absent one is empty. */
bool cli_node_list(const cli_node *node, size_t most);

/* These leave `*value` alone if the node is absent; call cli_node_given() first if it may not be. */
bool cli_node_given(const cli_node *node);
bool cli_node_integer(const cli_node *node, int64_t min, int64_t max, int64_t *value);
bool cli_node_choice(const cli_node *node, const char *const *names, int *value);
