#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "bridge/sigs/settings.h"

static sigs_settings settings;
static sigs_complaint complaint;

static bool read_ini(const char *ini)
{
    char text[1024];
    snprintf(text, sizeof text, "%s", ini);
    settings = (sigs_settings){0};
    return sigs_settings_parse(&settings, text, &complaint) && sigs_settings_finish(&settings, &complaint);
}

Test(settings, one_line_is_enough)
{
    cr_assert(read_ini("server=example.org"));
    cr_assert_str_eq(settings.server.host, "example.org");
    cr_assert(settings.server.port == 2461 && settings.wish.game == SIGS_SKIRMISH && !*settings.wish.room);
}

Test(settings, it_is_read_as_people_write_it)
{
    static const char *const forms[] = {
        "[tiltyard]\nversion = 1\nserver = [2001:db8::1]:7\nroom = a#b c\ncode =\ngame = Full\n",
        "\xef\xbb\xbf; note\r\n\r\n  SERVER\t=\t[2001:db8::1]:7 ; ours\r\nRoom=\"a#b "
        "c\"\r\nGame=FULL\r\n\x1a",
        "room =\rserver\xc2\xa0=\xc2\xa0'[2001:db8::1]:7'\r# note\rroom = a#b c\xc2\xa0\rgame = full # all "
        "of it",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        cr_assert(read_ini(forms[i]), "form %zu: %s", i, complaint.text);
        cr_assert_str_eq(settings.server.host, "2001:db8::1");
        cr_assert_str_eq(settings.wish.room, "a#b c");
        cr_assert(settings.server.port == 7 && settings.wish.game == SIGS_FULL && !*settings.wish.code);
    }
    cr_assert(read_ini("server = a\nroom = r\ncode = \"x ;y\" ; note"));
    cr_assert_str_eq(settings.wish.code, "x ;y");
    cr_assert(read_ini("server = a\nroom = one\xc2\xa0two"));
    cr_assert_str_eq(settings.wish.room, "one two");
}

Test(settings, a_mistake_is_named_with_its_line)
{
    static const char *const mistakes[][2] = {
        {"", "no server is named"},
        {"\r\n\r\nexample.org", "line 3: expected a line such as"},
        {"sever = a", "line 1: there is no setting \"sever\""},
        {"server = a\nserver = b", "line 2: server is given twice"},
        {"server = http://example.org/", "server must be a name or an address"},
        {"server = a:65536", "server must be"},
        {"server = a:", "server must be"},
        {"server = a b", "server must be"},
        {"server = [::1", "server must be"},
        {"server = a\ngame = Joust", "line 2: game must be Skirmish or Full"},
        {"server = a\ncode = c", "a code needs a room"},
        {"version = 2", "this kit reads version 1"},
        {"room = 12345678901234567890123456789012345678901234567890123456789012345", "at most 64 bytes"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        cr_expect(!read_ini(mistakes[i][0]) && strstr(complaint.text, mistakes[i][1]), "\"%s\" gives \"%s\"",
                  mistakes[i][0], complaint.text);
}
