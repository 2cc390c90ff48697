#include "bridge/directplay/address.h"

#include <stdio.h>

dplay_address_text dplay_show_address(dplay_address address)
{
    dplay_address_text shown;
    unsigned ip = address.ip;
    snprintf(shown.text, sizeof shown.text, address.port ? "%u.%u.%u.%u:%u" : "%u.%u.%u.%u", ip >> 24,
             ip >> 16 & 0xff, ip >> 8 & 0xff, ip & 0xff, (unsigned)address.port);
    return shown;
}

bool dplay_is_unicast(uint32_t ip)
{
    enum { FIRST_MULTICAST_NETWORK = 224 };
    return ip >> 24 != 0 && ip >> 24 < FIRST_MULTICAST_NETWORK;
}

bool dplay_is_lan(uint32_t ip)
{
    static const dplay_range ranges[] = {
        {0x7f000000, 0xff000000}, /* 127/8 */
        {0x0a000000, 0xff000000}, /* 10/8 */
        {0xac100000, 0xfff00000}, /* 172.16/12 */
        {0xc0a80000, 0xffff0000}, /* 192.168/16 */
        {0xa9fe0000, 0xffff0000}, /* 169.254/16 */
        {0x64400000, 0xffc00000}, /* 100.64/10 */
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (dplay_in_range(ip, ranges[i]))
            return true;
    return false;
}
