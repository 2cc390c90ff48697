/* Migrations, and the databases that releases wrote. */
#include "tests/history/rig.h"

#define FIRST "CREATE TABLE notes (text); INSERT INTO notes VALUES ('one')"
#define SECOND "ALTER TABLE notes ADD COLUMN size; UPDATE notes SET size = length(text)"
#define THIRD "INSERT INTO notes VALUES ('three', 5)"

static store_db open_with(const char *const *migrations)
{
    store_db db;
    store_db_open(&db, rig_database(), migrations);
    store_db_close(&db, true);
    return db;
}

static const char *contents(void)
{
    return rig_sql("PRAGMA user_version; SELECT * FROM notes");
}

Test(migrations, each_runs_once_and_in_order)
{
    cr_assert_eq(open_with(ARGS(FIRST)).fault, STORE_DB_WELL);
    cr_expect_str_eq(contents(), "1;one;");
    for (int again = 0; again < 2; again++) {
        cr_assert_eq(open_with(ARGS(FIRST, SECOND, THIRD)).fault, STORE_DB_WELL);
        cr_expect_str_eq(contents(), "3;one|3;three|5;");
    }
    cr_expect_str_eq(
        rig_sql("PRAGMA journal_mode; SELECT printf('%x', application_id) FROM pragma_application_id"),
        "wal;54594442;");
    store_db older = open_with(ARGS(FIRST, SECOND));
    cr_expect_eq(older.fault, STORE_DB_REFUSED);
    cr_expect_str_eq(older.cause,
                     "it is of version 3, from a newer Tiltyard; this one reads up to version 2");
}

Test(migrations, one_that_fails_undoes_those_before_it)
{
    open_with(ARGS(FIRST));
    store_db failed = open_with(ARGS(FIRST, SECOND, THIRD "; DROP TABLE absent"));
    cr_expect_str_eq(failed.cause, "no such table: absent");
    cr_expect_str_eq(contents(), "1;one;");
    open_with(ARGS(FIRST, SECOND));
    cr_expect_str_eq(contents(), "2;one|3;");
}
