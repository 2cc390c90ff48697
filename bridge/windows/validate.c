/* SNWValid.dll. The game asks it for the server's address, but in 16 bytes, which hold no host name; so
 * SierraNW.dll reads its own settings, and this only lets the game go on. */

__declspec(dllexport) int SNWValidate(void);

/* The caller removes its seven arguments from the stack, so they need not be named. */
int SNWValidate(void)
{
    return 0;
}
