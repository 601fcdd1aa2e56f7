/* Who a request came from, as far as limits care: an IPv4 address, or an IPv6 /64. */
#ifndef RJ_ADDRESS_H
#define RJ_ADDRESS_H

#include <stdint.h>

/* An IPv6 /64 as it is; IPv4 as ffff:ffff:ADDRESS, which no /64 is. 0 is the server itself. */
typedef uint64_t rj_address;

#endif
