#include "model/export/glyphs.h"

#include <string.h>

/* The escaped ones are the signs for micro, ohm and increment. */
static const sk_glyph letters[] = {{"α", "\\alpha"},
                                   {"β", "\\beta"},
                                   {"γ", "\\gamma"},
                                   {"δ", "\\delta"},
                                   {"ε", "\\varepsilon"},
                                   {"ζ", "\\zeta"},
                                   {"η", "\\eta"},
                                   {"θ", "\\theta"},
                                   {"ι", "\\iota"},
                                   {"κ", "\\kappa"},
                                   {"λ", "\\lambda"},
                                   {"μ", "\\mu"},
                                   {"ν", "\\nu"},
                                   {"ξ", "\\xi"},
                                   {"π", "\\pi"},
                                   {"ρ", "\\rho"},
                                   {"ς", "\\varsigma"},
                                   {"σ", "\\sigma"},
                                   {"τ", "\\tau"},
                                   {"υ", "\\upsilon"},
                                   {"φ", "\\varphi"},
                                   {"χ", "\\chi"},
                                   {"ψ", "\\psi"},
                                   {"ω", "\\omega"},
                                   {"ϑ", "\\vartheta"},
                                   {"ϕ", "\\phi"},
                                   {"ϵ", "\\epsilon"},
                                   {"Γ", "\\Gamma"},
                                   {"Δ", "\\Delta"},
                                   {"Θ", "\\Theta"},
                                   {"Λ", "\\Lambda"},
                                   {"Ξ", "\\Xi"},
                                   {"Π", "\\Pi"},
                                   {"Σ", "\\Sigma"},
                                   {"Υ", "\\Upsilon"},
                                   {"Φ", "\\Phi"},
                                   {"Ψ", "\\Psi"},
                                   {"Ω", "\\Omega"},
                                   {"ο", "o"},
                                   {"Α", "A"},
                                   {"Β", "B"},
                                   {"Ε", "E"},
                                   {"Ζ", "Z"},
                                   {"Η", "H"},
                                   {"Ι", "I"},
                                   {"Κ", "K"},
                                   {"Μ", "M"},
                                   {"Ν", "N"},
                                   {"Ο", "O"},
                                   {"Ρ", "P"},
                                   {"Τ", "T"},
                                   {"Χ", "X"},
                                   {"\u00B5", "\\mu"},
                                   {"\u2126", "\\Omega"},
                                   {"\u2206", "\\Delta"},
                                   {"ℏ", "\\hbar"},
                                   {"ℓ", "\\ell"},
                                   {NULL, NULL}};

static const sk_glyph signs[] = {
    {"₀", "_0"},      {"₁", "_1"},        {"₂", "_2"},      {"₃", "_3"},     {"₄", "_4"},
    {"₅", "_5"},      {"₆", "_6"},        {"₇", "_7"},      {"₈", "_8"},     {"₉", "_9"},
    {"₊", "_+"},      {"₋", "_-"},        {"⁰", "^0"},      {"¹", "^1"},     {"²", "^2"},
    {"³", "^3"},      {"⁴", "^4"},        {"⁵", "^5"},      {"⁶", "^6"},     {"⁷", "^7"},
    {"⁸", "^8"},      {"⁹", "^9"},        {"⁺", "^+"},      {"⁻", "^-"},     {"−", "-"},
    {"′", "'"},       {"≤", "\\leq"},     {"≥", "\\geq"},   {"≠", "\\neq"},  {"≈", "\\approx"},
    {"∞", "\\infty"}, {"∂", "\\partial"}, {"∇", "\\nabla"}, {"√", "\\surd"}, {"⋅", "\\cdot"},
    {NULL, NULL}};

static const sk_glyph *find(const sk_glyph *glyph, const char *text) {
    for (; glyph->character; glyph++)
        if (strncmp(text, glyph->character, strlen(glyph->character)) == 0)
            return glyph;
    return NULL;
}

const sk_glyph *sk_letter_at(const char *text) { return find(letters, text); }

const sk_glyph *sk_sign_at(const char *text) { return find(signs, text); }

bool sk_is_greek_name(const char *text, size_t length) {
    for (const sk_glyph *glyph = letters; glyph->character; glyph++)
        if (*glyph->math == '\\' && strlen(glyph->math + 1) == length &&
            strncmp(glyph->math + 1, text, length) == 0)
            return true;
    return false;
}
