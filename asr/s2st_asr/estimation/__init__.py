"""Estimating mixtures, trees and transforms from aligned speech."""
