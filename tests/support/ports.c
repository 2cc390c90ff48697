#include "tests/support/ports.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <unistd.h>

enum { FIRST_PORT = 20000, PORT_COUNT = 4000 };

uint16_t test_reserve_port(void)
{
    int claim = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_geq(claim, 0);
    for (int tried = 0;; tried++) {
        cr_assert_lt(tried, PORT_COUNT, "no port is left to reserve");
        uint16_t port = (uint16_t)(FIRST_PORT + (getpid() + tried) % PORT_COUNT);
        struct sockaddr_in address = {AF_INET, htons(port), {inet_addr("127.0.0.254")}, {0}};
        if (bind(claim, (struct sockaddr *)&address, sizeof address) == 0)
            return port;
    }
}
