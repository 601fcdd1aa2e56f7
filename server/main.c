#include "server/cli/cli.h"

int main(int count, char **words)
{
    return rj_cli_main(count - 1, words + 1);
}
