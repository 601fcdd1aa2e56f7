/* Keeps the server's resident memory close to what it uses. */
#ifndef RJ_HEAP_H
#define RJ_HEAP_H

/* Call it before any thread exists. */
void rj_heap_configure(void);
/* Gives free pages back to the system. Left alone, the heap stays as large as its largest burst,
 * and so grows for as long as ever rarer bursts come. */
void rj_heap_trim(void);

#endif
