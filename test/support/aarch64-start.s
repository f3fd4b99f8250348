// Runs one kernel on a memory image, for aarch64.ts. Standard input is the image's file, which is
// mapped at IMAGE. It starts with the count of tiles, the scratch address and the value for FPCR,
// and the launch block follows at byte 128.
        .global _start, memcpy, memmove, memset
_start: mov     x0, 0
        mov     x1, 0
        mov     x2, 2                   // SEEK_END
        mov     x8, 62                  // lseek
        svc     0
        mov     x1, x0
        mov     x0, IMAGE
        mov     x2, 3                   // PROT_READ | PROT_WRITE
        mov     x3, 0x11                // MAP_SHARED | MAP_FIXED
        mov     x4, 0
        mov     x5, 0
        mov     x8, 222                 // mmap
        svc     0

        ldr     x1, [x0, 16]
        msr     fpcr, x1
        ldp     x2, x3, [x0]
        mov     x1, 0
        add     x0, x0, 128
        bl      weft_kernel

        mov     x0, 0
        mov     x8, 93                  // exit
        svc     0

// The functions that LLVM's code may call.
memcpy:
memmove:
        cmp     x0, x1
        b.hi    downwards
        mov     x3, x0
upwards:
        cbz     x2, done
        ldrb    w4, [x1], 1
        strb    w4, [x3], 1
        sub     x2, x2, 1
        b       upwards
downwards:
        cbz     x2, done
        sub     x2, x2, 1
        ldrb    w4, [x1, x2]
        strb    w4, [x0, x2]
        b       downwards
memset: cbz     x2, done
        sub     x2, x2, 1
        strb    w1, [x0, x2]
        b       memset
done:   ret
