// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The only code that depends on the processor: it moves a call's registers
/// into a Call and back. Each routine has unwind information, since stacks are
/// captured through it.

#include "runtime/preload/Api.h"
#include <cstddef>

using cudaleak::runtime::Call;

static_assert(offsetof(Call, Floats) == 48 && offsetof(Call, Stack) == 112 &&
              offsetof(Call, Slot) == 120 && offsetof(Call, Results) == 128 &&
              sizeof(Call) == 160);

asm(R"(
  .pushsection .text

  .macro routine name
    .globl \name
    .type \name, @function
    .p2align 4
  \name:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
  .endm

  .macro finish instruction:vararg
    leave
    .cfi_def_cfa %rsp, 8
    \instruction
    .cfi_endproc
  .endm

  # The stub has put its slot in r11.
  routine cudaleakEnter
    sub $160, %rsp
    mov %rdi, 0(%rsp)
    mov %rsi, 8(%rsp)
    mov %rdx, 16(%rsp)
    mov %rcx, 24(%rsp)
    mov %r8, 32(%rsp)
    mov %r9, 40(%rsp)
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
      movq %xmm\n, 48+8*\n(%rsp)
    .endr
    lea 16(%rbp), %rax
    mov %rax, 112(%rsp)
    mov %r11, 120(%rsp)
    mov %rsp, %rdi
    call cudaleakDispatch
    mov 128(%rsp), %rax
    mov 136(%rsp), %rdx
    movq 144(%rsp), %xmm0
    movq 152(%rsp), %xmm1
  finish ret

  routine cudaleakInvoke
    push %rdi
    mov %rdi, %r10
    mov %rsi, %r11
    lea (,%rdx,8), %rax
    sub %rax, %rsp
    and $-16, %rsp
    mov 112(%r10), %rsi
  1:
    sub $1, %rdx
    jb 2f
    mov (%rsi,%rdx,8), %rax
    mov %rax, (%rsp,%rdx,8)
    jmp 1b
  2:
    mov 0(%r10), %rdi
    mov 8(%r10), %rsi
    mov 16(%r10), %rdx
    mov 24(%r10), %rcx
    mov 32(%r10), %r8
    mov 40(%r10), %r9
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
      movq 48+8*\n(%r10), %xmm\n
    .endr
    call *%r11
    mov -8(%rbp), %r10
    mov %rax, 128(%r10)
    mov %rdx, 136(%r10)
    movq %xmm0, 144(%r10)
    movq %xmm1, 152(%r10)
  finish ret

  # glibc reads the return address to learn who is asking, so the function that
  # answers has to be reached by a jump.
  routine dlsym
    push %rdi
    push %rsi
    call cudaleakChooseDlsym
    pop %rsi
    pop %rdi
  finish jmp *%rax

  .popsection
)");
